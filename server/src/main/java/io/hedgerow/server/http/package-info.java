/** HTTP/1.1 and HTTP/2 on one port, with or without TLS, behind one interface. It knows nothing of what is served. */
@NullMarked
package io.hedgerow.server.http;

import org.jspecify.annotations.NullMarked;
