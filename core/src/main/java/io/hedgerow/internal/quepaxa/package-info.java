/** QuePaxa (Tennage, Basescu et al., SOSP 2023), made durable and pipelined. docs/quepaxa.md is the guide. */
@NullMarked
package io.hedgerow.internal.quepaxa;

import org.jspecify.annotations.NullMarked;
