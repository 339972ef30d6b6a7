package io.hedgerow.kv.model;

/** The store refused a request, which changed nothing. */
public final class StoreException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Why a request was refused. The order of the constants is part of the format of replies. */
    public enum Reason {
        COMPACTED("that revision has been compacted"),
        FUTURE_REVISION("that revision lies in the future"),
        KEY_NOT_FOUND("the key does not exist"),
        LEASE_NOT_FOUND("the lease does not exist, or has expired"),
        LEASE_EXISTS("a lease with that id exists"),
        NO_SPACE("the quota is spent, or its alarm is raised: delete keys, compact, and clear the alarm"),
        TOO_DEEP("transactions may nest " + Txn.MAX_DEPTH + " deep at most"),
        CLAIM_LOST("the claim was given up, or its lease has ended"),
        NOT_EMPTY("keys can be loaded only into a store that was never written to"),
        LOADING("the store is being loaded: wait for that or, if it was interrupted, start it again"),
        LOAD_SUPERSEDED("another load has taken this one's place"),
        MALFORMED("the request is malformed"),
        CLOSED("the store or the watch is closed"),
        REPLY_TOO_LARGE("the reply would be too large: ask for fewer keys at a time, or not for the previous ones"),
        TOO_MUCH_WORK("the transaction would go over the store too many times: split it, or narrow its ranges"),
        INSTALLING("this member is replacing its copy of the store: ask again in a moment"),
        HALTED("this member's replica has halted, or it has none: resume the watch on another member"),
        DAMAGED("this member's copy of the store is damaged, and is being repaired: ask another member"),
        ANONYMOUS("auth is on, and the caller is not named"),
        TOKEN_OBSOLETE("the caller's password was checked before it changed, or before auth was last turned on"),
        PERMISSION_DENIED("the caller lacks the right"),
        USER_NOT_FOUND("the user does not exist"),
        USER_EXISTS("a user with that name exists"),
        ROLE_NOT_FOUND("the role does not exist"),
        ROLE_EXISTS("a role with that name exists"),
        ROLE_NOT_GRANTED("the user does not have that role"),
        PERMISSION_NOT_GRANTED("the role has no permission on exactly those keys"),
        ROOT_USER_MISSING("auth needs a user named root"),
        ROOT_ROLE_MISSING("auth needs the user root to have the role root"),
        ROOT_NEEDED("the user root and its role must stay while auth is on"),
        ACCOUNTS_FULL("users and roles may take 2 MiB in all: delete some");

        private final String explanation;

        Reason(String explanation) {
            this.explanation = explanation;
        }
    }

    private final Reason reason;

    public StoreException(Reason reason) {
        super(reason.explanation, null, false, false);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }
}
