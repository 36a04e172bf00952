R"glsl(
// A tile in shared memory, where its elements change between striped and blocked.

shared uint staged[STAGED_WORDS][TILE];

#define STAGING(type, words, stage, unstage)                                        \
    void stage(uint place, type x) { EACH_WORD(words, staged[w][place] = x[w]) }    \
    type unstage(uint place) {                                                      \
        type x;                                                                     \
        EACH_WORD(words, x[w] = staged[w][place])                                   \
        return x;                                                                   \
    }
)glsl"
