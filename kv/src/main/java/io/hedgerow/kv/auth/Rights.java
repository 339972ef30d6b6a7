package io.hedgerow.kv.auth;

import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import java.util.List;

/**
 * What a caller may do, by all their roles together.
 *
 * @param root whether they may do everything, which includes managing users and roles
 */
public record Rights(boolean root, KeySet readable, KeySet writable) {
    static final Rights ALL = new Rights(true, KeySet.ALL, KeySet.ALL);

    static Rights of(List<Permission> permissions) {
        return new Rights(
                false, keysBut(Permission.Type.WRITE, permissions), keysBut(Permission.Type.READ, permissions));
    }

    private static KeySet keysBut(Permission.Type leftOut, List<Permission> permissions) {
        return new KeySet(permissions.stream()
                .filter(permission -> permission.type() != leftOut)
                .map(Permission::range)
                .toList());
    }

    public void requireReadable(KeyRange range) {
        if (!readable.covers(range)) throw new StoreException(Reason.PERMISSION_DENIED);
    }

    public void requireWritable(KeyRange range) {
        if (!writable.covers(range)) throw new StoreException(Reason.PERMISSION_DENIED);
    }
}
