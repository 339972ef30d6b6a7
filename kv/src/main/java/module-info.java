/** A replicated multi-version key-value store. Begin with {@link io.hedgerow.kv.Replica}. */
module io.hedgerow.kv {
    requires transitive io.hedgerow;
    requires org.slf4j;

    exports io.hedgerow.kv;
    exports io.hedgerow.kv.auth;
    exports io.hedgerow.kv.engine;
    exports io.hedgerow.kv.model;
}
