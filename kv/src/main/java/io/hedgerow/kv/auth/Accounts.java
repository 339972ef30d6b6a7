package io.hedgerow.kv.auth;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** A store's users and roles at one instant. Immutable. Refusals are thrown as {@link StoreException}. */
public final class Accounts {
    /** The role that has every right, whether or not it was added, and the user who must hold it while auth is on. */
    public static final Bytes ROOT = Bytes.of("root");

    /** Those of a new store. */
    public static final Accounts NONE = new Accounts(false, 1, 1, Bytes.EMPTY, List.of(), List.of());

    /** They are on the heap and outside the quota, so that a right can be revoked in a full store. */
    private static final long LARGEST_BYTES = 2 << 20;

    private static final int ITEM_BYTES = 32;

    private final boolean enabled;
    private final long revision;
    private final long oldestTokenRevision;
    private final Bytes secret;
    private final Map<Bytes, User> users = new TreeMap<>();
    private final Map<Bytes, Role> roles = new TreeMap<>();
    private final Map<List<Bytes>, Rights> rightsByRoles = new ConcurrentHashMap<>();

    /** Of two users or two roles with one name, the later is kept. It refuses over 2 MiB, and auth without root. */
    public Accounts(
            boolean enabled,
            long revision,
            long oldestTokenRevision,
            Bytes secret,
            Collection<User> users,
            Collection<Role> roles) {
        this.enabled = enabled;
        this.revision = revision;
        this.oldestTokenRevision = oldestTokenRevision;
        this.secret = secret;
        for (User user : users) this.users.put(user.name(), user);
        for (Role role : roles) this.roles.put(role.name(), role);
        if (bytes() > LARGEST_BYTES) throw new StoreException(Reason.ACCOUNTS_FULL);
        if (!enabled) return;
        User root = user(ROOT).orElseThrow(() -> new StoreException(Reason.ROOT_USER_MISSING));
        if (!root.roles().contains(ROOT)) throw new StoreException(Reason.ROOT_ROLE_MISSING);
    }

    private long bytes() {
        long bytes = 0;
        for (User user : users.values()) {
            bytes += bytesOf(user.name()) + user.passwordHash().length();
            for (Bytes role : user.roles()) bytes += bytesOf(role);
        }
        for (Role role : roles.values()) {
            bytes += bytesOf(role.name());
            for (Permission held : role.permissions())
                bytes += bytesOf(held.key()) + held.rangeEnd().length();
        }
        return bytes;
    }

    private static long bytesOf(Bytes item) {
        return (long) ITEM_BYTES + item.length();
    }

    /** Whether auth is on. While it is off, every caller has every right. */
    public boolean isEnabled() {
        return enabled;
    }

    /** Whether there ever was a user or a role. */
    public boolean wereUsed() {
        return revision > 1;
    }

    /** 1 at first, and one more for each change, except that of turning auth on. */
    public long revision() {
        return revision;
    }

    /** Tokens from before this revision are obsolete, whoever holds them. */
    public long oldestTokenRevision() {
        return oldestTokenRevision;
    }

    /** What was given when auth was last turned on. Every member knows it, so they can sign tokens for each other. */
    public Bytes secret() {
        return secret;
    }

    /** In the order of their names. */
    public List<User> users() {
        return List.copyOf(users.values());
    }

    /** In the order of their names. */
    public List<Role> roles() {
        return List.copyOf(roles.values());
    }

    public Optional<User> user(Bytes name) {
        return Optional.ofNullable(users.get(name));
    }

    public Optional<Role> role(Bytes name) {
        return Optional.ofNullable(roles.get(name));
    }

    /** Refuses a caller who is not a user, or whose token is obsolete. */
    public Rights rightsOf(Caller caller) {
        return rightsOf(caller, Reason.PERMISSION_DENIED);
    }

    public void requireRoot(Caller caller) {
        if (!rightsOf(caller, Reason.USER_NOT_FOUND).root()) throw new StoreException(Reason.PERMISSION_DENIED);
    }

    private Rights rightsOf(Caller caller, Reason ifUnknown) {
        if (!enabled || caller.equals(Caller.OWNER)) return Rights.ALL;
        if (caller.user().isEmpty()) throw new StoreException(Reason.ANONYMOUS);
        User user = users.get(caller.user());
        long issued = caller.tokenRevision();
        if (user == null) throw new StoreException(issued == 0 ? ifUnknown : Reason.TOKEN_OBSOLETE);
        if (issued != 0 && (issued < Math.max(oldestTokenRevision, user.passwordRevision()) || issued > revision))
            throw new StoreException(Reason.TOKEN_OBSOLETE);
        Rights known = rightsByRoles.get(user.roles());
        return known != null ? known : rightsByRoles.computeIfAbsent(user.roles(), this::gather);
    }

    private Rights gather(List<Bytes> held) {
        if (held.contains(ROOT)) return Rights.ALL;
        return Rights.of(held.stream()
                .flatMap(name -> role(name).stream())
                .flatMap(role -> role.permissions().stream())
                .toList());
    }

    /** What they would be after a change. */
    public Accounts after(AccountChange change) {
        return new Amendment(this).apply(change);
    }

    /** The same at a later revision, for a restored store: a token from the lost future must never become current. */
    public Accounts leaptTo(long later) {
        long next = Math.max(revision + 1, later);
        return new Accounts(enabled, next, next, secret, users(), roles());
    }

    /** Another store's accounts in place of these. Every token is then obsolete. */
    public Accounts replacedBy(Accounts others) {
        long next = Math.max(revision + 1, others.revision);
        return new Accounts(others.enabled, next, next, others.secret, others.users(), others.roles());
    }
}
