package io.hedgerow.server.rpc;

/** Ends a call with a status. */
public final class RpcException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Code code;
    private final String description;

    RpcException(Code code, String description) {
        super(description, null, false, false);
        this.code = code;
        this.description = description;
    }

    public Code code() {
        return code;
    }

    public String description() {
        return description;
    }
}
