/** Real {@code serve} processes and real etcd under the same faults, driven through the JSON gateway of each. */
@NullMarked
package io.hedgerow.lab.failover;

import org.jspecify.annotations.NullMarked;
