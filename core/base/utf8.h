#pragma once

// The bytes of the UTF-8 character that begins here, or 0 if there is none. The text must end in a
// NUL or in a whole sequence.
static inline int utf8_character_size(const char *text) {
    const unsigned char *at = (const unsigned char *)text;
    if (*at < 0xc2 || *at > 0xf4)
        return *at < 0x80;
    const int size = 2 + (*at >= 0xe0) + (*at >= 0xf0);
    const int low = *at == 0xe0 ? 0xa0 : *at == 0xf0 ? 0x90 : 0x80;
    const int high = *at == 0xed ? 0x9f : *at == 0xf4 ? 0x8f : 0xbf;
    for (int i = 1; i < size; i++)
        if ((at[i] & 0xc0) != 0x80)
            return 0;
    return at[1] >= low && at[1] <= high ? size : 0;
}
