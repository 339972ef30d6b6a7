package io.hedgerow.peers;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.agrona.CloseHelper;

/** Relays between loopback ports. While they are cut, as they are at first, they close every connection. */
final class CuttableLink implements AutoCloseable {
    private static final int BUFFER_BYTES = 256 << 10;

    private final List<Closeable> listeners = new ArrayList<>();
    private final List<Socket> connections = new ArrayList<>();
    private final AtomicLong carried = new AtomicLong();
    private boolean cut = true;

    /** Opens a relay, and gives its port. */
    synchronized int relayTo(int targetPort) throws IOException {
        ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
        listeners.add(listener);
        inBackground(() -> accept(listener, targetPort));
        return listener.getLocalPort();
    }

    /** The bytes that have crossed, in both directions. */
    long carried() {
        return carried.get();
    }

    synchronized void cut() {
        cut = true;
        CloseHelper.quietCloseAll(connections);
        connections.clear();
    }

    synchronized void mend() {
        cut = false;
    }

    private void accept(ServerSocket listener, int targetPort) {
        try {
            while (true) connect(listener.accept(), targetPort);
        } catch (IOException closed) {
            CloseHelper.quietClose(listener);
        }
    }

    private synchronized void connect(Socket near, int targetPort) {
        try {
            if (cut) throw new IOException("the link is cut");
            Socket far = new Socket(InetAddress.getLoopbackAddress(), targetPort);
            connections.addAll(List.of(near, far));
            inBackground(() -> forward(near, far));
            inBackground(() -> forward(far, near));
        } catch (IOException refused) {
            CloseHelper.quietClose(near);
        }
    }

    private void forward(Socket from, Socket to) {
        byte[] buffer = new byte[BUFFER_BYTES];
        try (InputStream in = from.getInputStream();
                OutputStream out = to.getOutputStream()) {
            to.setTcpNoDelay(true);
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                out.write(buffer, 0, count);
                carried.addAndGet(count);
            }
        } catch (IOException ended) {
            CloseHelper.quietCloseAll(from, to);
        }
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "relay");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public synchronized void close() {
        CloseHelper.quietCloseAll(listeners);
        cut();
    }
}
