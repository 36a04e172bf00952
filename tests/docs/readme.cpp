// The README's program, which checks its own result.
#include <README.1.inc>
