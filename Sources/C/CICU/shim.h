#pragma once
#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/ucol.h>
#include <unicode/unorm2.h>
#include <unicode/uscript.h>

// ICU's macros append its version to every symbol, and Swift cannot follow them.

static inline int32_t icu_fold(const UChar *text, int32_t count, UChar *folded, int32_t capacity) {
    UErrorCode error = U_ZERO_ERROR;
    return unorm2_normalize(unorm2_getNFKCCasefoldInstance(&error), text, count, folded, capacity, &error);
}

static inline int32_t icu_decompose(UChar32 scalar, UChar *parts, int32_t capacity) {
    UErrorCode error = U_ZERO_ERROR;
    return unorm2_getDecomposition(unorm2_getNFDInstance(&error), scalar, parts, capacity, &error);
}

// Returns ICU's own name for an encoding, or NULL if it knows none by this name.
static inline const char *icu_encoding_name(const char *name) {
    UErrorCode error = U_ZERO_ERROR;
    return ucnv_getAlias(name, 0, &error);
}

// Returns the length of the result, or 0 after a fault.
static inline int32_t icu_convert(const char *from, const uint8_t *text, int32_t count, const char *to, uint8_t *result,
                                  int32_t capacity) {
    UErrorCode error = U_ZERO_ERROR;
    int32_t length = ucnv_convert(to, from, (char *)result, capacity, (const char *)text, count, &error);
    return U_SUCCESS(error) ? length : 0;
}

static inline UCollator *icu_open_collator(void) {
    UErrorCode error = U_ZERO_ERROR;
    return ucol_open("", &error);
}

static inline int32_t icu_sort_key(const UCollator *collator, const UChar *text, int32_t count, uint8_t *key,
                                   int32_t capacity) {
    return ucol_getSortKey(collator, text, count, key, capacity);
}

static inline int icu_is_part_of_word(UChar32 scalar) {
    return (U_MASK(u_charType(scalar)) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) != 0;
}
