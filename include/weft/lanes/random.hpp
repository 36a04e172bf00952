// Counter-based random numbers.
#pragma once
