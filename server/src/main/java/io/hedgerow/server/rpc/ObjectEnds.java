package io.hedgerow.server.rpc;

import io.netty.util.ByteProcessor;

/** Stops at the brace that closes each outermost JSON object. It only cuts a stream; {@link Json} judges the pieces. */
final class ObjectEnds implements ByteProcessor {
    private int depth;
    private boolean inString;
    private boolean escaped;

    @Override
    public boolean process(byte next) {
        if (escaped) escaped = false;
        else if (next == '"') inString = !inString;
        else if (inString) escaped = next == '\\';
        else if (next == '{') depth++;
        else if (next == '}') return --depth > 0;
        return true;
    }
}
