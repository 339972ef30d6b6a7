package io.hedgerow.rocksdb;

import io.hedgerow.kv.engine.Engine;
import io.hedgerow.kv.engine.MemoryEngine;

/** The simulator runs this engine in place of RocksDB, so its findings hold only if both keep one contract. */
class MemoryEngineTest extends EngineContract {
    @Override
    Engine.Opener opener() {
        return MemoryEngine::open;
    }
}
