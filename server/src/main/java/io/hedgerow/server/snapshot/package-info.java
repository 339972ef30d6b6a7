/** The files of {@code etcdctl snapshot save}: reading those of etcd and of Hedgerow, and writing ones that both can restore. */
@NullMarked
package io.hedgerow.server.snapshot;

import org.jspecify.annotations.NullMarked;
