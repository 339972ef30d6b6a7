package io.hedgerow.kv;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Condition;
import io.hedgerow.kv.model.Field;

/**
 * A lock or a leadership that was won. It lasts as long as its key.
 *
 * @param revision when the key was created. Each later holder's is greater, so outside systems can use it to refuse a
 *     holder that froze and woke up late.
 */
public record Claim(Bytes key, long revision, long lease) {
    /** Holds while the claim does. Guard a transaction with it, and a former holder can do no harm. */
    public Condition held() {
        return Condition.of(key, Field.CREATE_REVISION, Condition.Relation.EQUAL, revision);
    }
}
