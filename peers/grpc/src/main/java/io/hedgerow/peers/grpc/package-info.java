/** The server's own gRPC beside grpc-java's, serving the same call to the same client. */
@NullMarked
package io.hedgerow.peers.grpc;

import org.jspecify.annotations.NullMarked;
