#include "server/page.h"

#include "core/base/embed.h"

EMBED_FILE(page_html, PAGE_FILE);

// page.cmake makes the file and the hashes. Images from `data:` are for the icon.
const char PAGE_POLICY[] = "default-src 'none'; script-src 'sha256-" PAGE_SCRIPT_HASH "'; "
                           "style-src 'sha256-" PAGE_STYLE_HASH "'; img-src data:; "
                           "connect-src 'self'; base-uri 'none'; form-action 'none'; "
                           "frame-ancestors 'none'";

struct span page_text(void) {
    return (struct span){page_html, page_html_end};
}
