/** The default transport and the loop that it runs on: TCP, with or without mutual TLS, through Netty. */
@NullMarked
package io.hedgerow.internal.net;

import org.jspecify.annotations.NullMarked;
