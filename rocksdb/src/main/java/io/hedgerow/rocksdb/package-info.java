/** State that is larger than memory, kept in RocksDB. Begin with {@link io.hedgerow.rocksdb.RocksStateMachine}. */
@NullMarked
package io.hedgerow.rocksdb;

import org.jspecify.annotations.NullMarked;
