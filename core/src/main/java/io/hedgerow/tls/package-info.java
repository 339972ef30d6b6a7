/** How a node reads, renews and checks certificates, for a program that secures ports of its own with the same files. */
@NullMarked
package io.hedgerow.tls;

import org.jspecify.annotations.NullMarked;
