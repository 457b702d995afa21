#include "src/ops/chain.h"

#include <csparse/structure.h>

csparse_status chain_advance(matrix_chain *chain, csparse_status status)
{
    TRY(status);
    csparse_destroy(chain->owned);
    chain->now = chain->owned = chain->next;
    return CSPARSE_OK;
}

csparse_status chain_tidy(matrix_chain *chain, csparse_layout layout, bool merged, void *stream)
{
    if (csparse_get_info(chain->now).settings.kind != CSPARSE_GENERAL)
        TRY(chain_advance(chain, csparse_expand(&chain->next, chain->now, stream)));
    if (chain->now->layout != layout)
        TRY(chain_advance(chain, csparse_convert(&chain->next, chain->now, layout, stream)));
    bool canonical = true;
    if (merged)
        TRY(matrix_is_canonical(&canonical, chain->now, stream));
    return canonical ? CSPARSE_OK
                     : chain_advance(chain, csparse_canonicalize(&chain->next, chain->now, stream));
}
