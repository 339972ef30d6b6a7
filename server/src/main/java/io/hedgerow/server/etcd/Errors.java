package io.hedgerow.server.etcd;

import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.RejectedException;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.UndeliveredReplyException;
import io.hedgerow.server.rpc.Code;
import io.hedgerow.server.rpc.RpcException;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** etcd's errors. Its clients recognize them by their exact text. */
@SuppressWarnings("StaticAssignmentOfThrowable") // they are immutable, and carry no stack trace
final class Errors {
    static final RpcException EMPTY_KEY = invalid("key is not provided");
    static final RpcException KEY_NOT_FOUND = invalid("key not found");
    static final RpcException VALUE_PROVIDED = invalid("value is provided");
    static final RpcException LEASE_PROVIDED = invalid("lease is provided");
    static final RpcException TOO_MANY_OPS = invalid("too many operations in txn request");
    static final RpcException DUPLICATE_KEY = invalid("duplicate key given in txn request");
    static final RpcException INVALID_SORT = invalid("invalid sort option");
    static final RpcException TOO_LARGE = invalid("request is too large");
    static final RpcException BAD_MEMBER_URLS = invalid("given member URLs are invalid");
    static final RpcException COMPACTED = of(Code.OUT_OF_RANGE, "mvcc: required revision has been compacted");
    static final RpcException FUTURE_REVISION = of(Code.OUT_OF_RANGE, "mvcc: required revision is a future revision");
    static final RpcException TTL_TOO_LARGE = of(Code.OUT_OF_RANGE, "too large lease TTL");
    static final RpcException NO_SPACE = of(Code.RESOURCE_EXHAUSTED, "mvcc: database space exceeded");
    static final RpcException TOO_MANY_REQUESTS = of(Code.RESOURCE_EXHAUSTED, "too many requests");
    static final RpcException LEASE_NOT_FOUND = of(Code.NOT_FOUND, "requested lease not found");
    static final RpcException MEMBER_NOT_FOUND = of(Code.NOT_FOUND, "member not found");
    static final RpcException LEASE_EXISTS = of(Code.FAILED_PRECONDITION, "lease already exists");
    static final RpcException PEER_URL_EXISTS = of(Code.FAILED_PRECONDITION, "Peer URLs already exists");
    static final RpcException NOT_LEARNER = of(Code.FAILED_PRECONDITION, "can only promote a learner member");
    static final RpcException LEARNER_NOT_READY =
            of(Code.FAILED_PRECONDITION, "can only promote a learner member which is in sync with leader");
    static final RpcException BAD_TRANSFEREE = of(Code.FAILED_PRECONDITION, "bad leader transferee");
    static final RpcException NO_LEADER = of(Code.UNAVAILABLE, "no leader");
    static final RpcException TIMED_OUT = of(Code.UNAVAILABLE, "request timed out");
    static final RpcException STOPPED = of(Code.UNAVAILABLE, "server stopped");
    static final RpcException USER_EMPTY = invalid("user name is empty");
    static final RpcException ROLE_EMPTY = invalid("role name is empty");
    static final RpcException AUTH_FAILED = invalid("authentication failed, invalid user ID or password");
    static final RpcException PERMISSION_NOT_GIVEN = invalid("permission not given");
    static final RpcException INVALID_AUTH_CHANGE = invalid("invalid auth management");
    static final RpcException USER_NOT_FOUND = of(Code.FAILED_PRECONDITION, "user name not found");
    static final RpcException ROLE_NOT_FOUND = of(Code.FAILED_PRECONDITION, "role name not found");
    static final RpcException AUTH_NOT_ENABLED = of(Code.FAILED_PRECONDITION, "authentication is not enabled");

    static final RpcException BAD_HASH =
            Code.INVALID_ARGUMENT.because("hedgerow: hashedPassword must be a bcrypt hash, in base64");
    static final RpcException CANNOT_SIGN = Code.FAILED_PRECONDITION.because(
            "hedgerow: this member cannot issue tokens, since its --auth-token has no priv-key");
    static final RpcException AUTH_NEEDS_RAISE = Code.FAILED_PRECONDITION.because(
            "hedgerow: users and roles need format level 2: run 'hedgerow raise-level' once every member is upgraded");
    static final RpcException REPLY_NEEDS_RAISE = Code.INVALID_ARGUMENT.because(
            "hedgerow: the reply of this write would be too large for a member of release 1.0.0: ask for fewer keys at a"
                    + " time, or run 'hedgerow raise-level' once every member is upgraded");

    static final RpcException TOO_MANY_LEASES = Code.RESOURCE_EXHAUSTED.because(
            "hedgerow: this member's heap has no room for another lease, which HEDGEROW_OPTS=-Xmx... raises");

    private static final Logger LOG = LoggerFactory.getLogger(Errors.class);

    private Errors() {}

    /** The status for any failure. An unknown outcome becomes a timeout, which etcd's clients know may have applied. */
    static RpcException translate(Throwable failure) {
        if (failure instanceof CompletionException && failure.getCause() != null) return translate(failure.getCause());
        if (failure instanceof Error fatal) throw fatal;
        if (failure instanceof RpcException ready) return ready;
        if (failure instanceof StoreException refusal) return refused(refusal);
        if (failure instanceof RejectedException rejection) return rejected(rejection);
        if (failure instanceof OutcomeUnknownException) return TIMED_OUT;
        // A status that no client takes as a reason to send the write again.
        if (failure instanceof UndeliveredReplyException) return own(Code.UNKNOWN, failure);
        LOG.error("A call failed unexpectedly", failure);
        return own(Code.INTERNAL, failure);
    }

    static boolean is(RpcException expected, Throwable failure) {
        return translate(failure).description().equals(expected.description());
    }

    private static RpcException refused(StoreException refusal) {
        return switch (refusal.reason()) {
            case COMPACTED -> COMPACTED;
            case FUTURE_REVISION -> FUTURE_REVISION;
            case KEY_NOT_FOUND -> KEY_NOT_FOUND;
            case LEASE_NOT_FOUND -> LEASE_NOT_FOUND;
            case LEASE_EXISTS -> LEASE_EXISTS;
            case NO_SPACE -> NO_SPACE;
            case CLOSED -> STOPPED;
            case ANONYMOUS -> USER_EMPTY;
            case TOKEN_OBSOLETE -> of(Code.UNAUTHENTICATED, "invalid auth token");
            case PERMISSION_DENIED -> of(Code.PERMISSION_DENIED, "permission denied");
            case USER_NOT_FOUND -> USER_NOT_FOUND;
            case ROLE_NOT_FOUND -> ROLE_NOT_FOUND;
            case USER_EXISTS -> of(Code.FAILED_PRECONDITION, "user name already exists");
            case ROLE_EXISTS -> of(Code.FAILED_PRECONDITION, "role name already exists");
            case ROLE_NOT_GRANTED -> of(Code.FAILED_PRECONDITION, "role is not granted to the user");
            case PERMISSION_NOT_GRANTED -> of(Code.FAILED_PRECONDITION, "permission is not granted to the role");
            case ROOT_USER_MISSING -> of(Code.FAILED_PRECONDITION, "root user does not exist");
            case ROOT_ROLE_MISSING -> of(Code.FAILED_PRECONDITION, "root user does not have root role");
            case ROOT_NEEDED -> INVALID_AUTH_CHANGE;
            case ACCOUNTS_FULL -> own(Code.RESOURCE_EXHAUSTED, refusal);
            case INSTALLING, HALTED, DAMAGED -> own(Code.UNAVAILABLE, refusal);
            case TOO_DEEP, MALFORMED, REPLY_TOO_LARGE, TOO_MUCH_WORK -> own(Code.INVALID_ARGUMENT, refusal);
            case CLAIM_LOST, NOT_EMPTY, LOADING, LOAD_SUPERSEDED -> own(Code.FAILED_PRECONDITION, refusal);
        };
    }

    private static RpcException rejected(RejectedException rejection) {
        return switch (rejection.reason()) {
            case OVERLOADED -> TOO_MANY_REQUESTS;
            case TOO_LARGE -> TOO_LARGE;
            case TIMED_OUT -> TIMED_OUT;
            case STOPPED -> STOPPED;
            case NOT_FOUND -> own(Code.NOT_FOUND, rejection);
            case CONFLICT -> own(Code.FAILED_PRECONDITION, rejection);
            default -> own(Code.INTERNAL, rejection);
        };
    }

    private static RpcException invalid(String text) {
        return of(Code.INVALID_ARGUMENT, text);
    }

    private static RpcException of(Code code, String text) {
        return code.because("etcdserver: " + text);
    }

    private static RpcException own(Code code, Throwable cause) {
        return code.because("hedgerow: " + cause.getMessage());
    }
}
