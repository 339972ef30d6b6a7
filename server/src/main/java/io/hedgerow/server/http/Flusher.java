package io.hedgerow.server.http;

import io.netty.channel.Channel;

/** Flushes a connection once for all the responses that become ready in one turn of its loop. */
final class Flusher implements Runnable {
    private final Channel channel;
    private final ClientConnection client;
    private boolean due;

    Flusher(Channel channel, ClientConnection client) {
        this.client = client;
        this.channel = channel;
    }

    void soon() {
        if (due) return;
        due = true;
        client.execute(this);
    }

    @Override
    public void run() {
        due = false;
        channel.flush();
    }
}
