package io.hedgerow.kv.auth;

import io.hedgerow.kv.model.Bytes;
import java.util.Comparator;
import java.util.List;

/** A named list of permissions, in the order of their first keys. */
public record Role(Bytes name, List<Permission> permissions) {
    public Role {
        permissions = permissions.stream()
                .sorted(Comparator.comparing(Permission::key))
                .toList();
    }
}
