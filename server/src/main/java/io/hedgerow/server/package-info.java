/** A server for etcd's v3 API: one node, its key-value store, and the ports and pages around them. */
@NullMarked
package io.hedgerow.server;

import org.jspecify.annotations.NullMarked;
