package io.hedgerow.server.rpc;

import java.util.concurrent.atomic.LongAdder;

/** Adds up the sizes of requests and responses, in protocol buffers' encoding. */
public record Traffic(LongAdder received, LongAdder sent) {
    public Traffic() {
        this(new LongAdder(), new LongAdder());
    }
}
