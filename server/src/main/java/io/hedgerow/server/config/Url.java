package io.hedgerow.server.config;

/** Where something listens. */
public record Url(boolean tls, String host, int port) {
    public static Url loopback(int port) {
        return new Url(false, "127.0.0.1", port);
    }

    public String scheme() {
        return tls ? "https" : "http";
    }

    public String address() {
        return host + ":" + port;
    }

    public boolean isLoopback() {
        return isLoopback(host);
    }

    static boolean isLoopback(String host) {
        return host.equals("localhost") || host.equals("[::1]") || host.matches("127(\\.[0-9]+){3}");
    }

    @Override
    public String toString() {
        return scheme() + "://" + address();
    }
}
