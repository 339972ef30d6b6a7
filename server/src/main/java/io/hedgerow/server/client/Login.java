package io.hedgerow.server.client;

/** A user's name and password. */
public record Login(String user, String password) {
    @Override
    public String toString() {
        return user;
    }
}
