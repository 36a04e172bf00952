// Loads and stores of structs, and of their members.
#pragma once
