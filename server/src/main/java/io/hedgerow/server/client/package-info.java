/** A small client of the JSON gateway, Hedgerow's or etcd's, and the tools that are built on it. */
@NullMarked
package io.hedgerow.server.client;

import org.jspecify.annotations.NullMarked;
