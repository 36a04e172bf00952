// Structs and tuples of lane values.
#pragma once
