package io.hedgerow.internal.client;

import io.hedgerow.internal.net.Address;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;

/** Stands between a client and one member's port, and can lose the member's replies. */
final class Relay implements AutoCloseable {
    private final ServerSocket door = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private volatile String target;
    private volatile boolean losing;

    Relay(String target) throws IOException {
        this.target = target;
        inBackground(() -> {
            while (!door.isClosed()) connect(door.accept());
        });
    }

    String address() {
        return "127.0.0.1:" + door.getLocalPort();
    }

    void loseReplies() {
        losing = true;
    }

    /** Breaks the open connections. Later ones lose nothing, and lead to this address. */
    void reconnectTo(String address) throws IOException {
        target = address;
        for (Socket socket : sockets) socket.close();
        losing = false;
    }

    @Override
    public void close() throws IOException {
        door.close();
        reconnectTo(target);
    }

    private void connect(Socket client) throws IOException {
        sockets.add(client);
        try {
            Socket member =
                    new Socket(door.getInetAddress(), Address.parse(target).port());
            sockets.add(member);
            inBackground(() -> copy(client, member, () -> false));
            inBackground(() -> copy(member, client, () -> losing));
        } catch (IOException refused) {
            client.close();
        }
    }

    private static void copy(Socket from, Socket to, BooleanSupplier lose) throws IOException {
        try (to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[8192];
            for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
                if (!lose.getAsBoolean()) to.getOutputStream().write(buffer, 0, count);
            }
        }
    }

    private interface Work {
        void run() throws IOException;
    }

    private static void inBackground(Work work) {
        new Thread(() -> {
                    try {
                        work.run();
                    } catch (IOException closed) {
                        // Closing its socket is how this thread is ended.
                    }
                })
                .start();
    }
}
