/** Remote calls with protocol buffers, in their two encodings: gRPC, and the JSON of etcd's gateway. */
@NullMarked
package io.hedgerow.server.rpc;

import org.jspecify.annotations.NullMarked;
