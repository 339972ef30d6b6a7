package io.hedgerow.cli.common;

/** Keeps the chatter of throw-away nodes out of a measurement's output. */
public final class LogLevel {
    private LogLevel() {}

    /** Takes effect only before the first logger is made, and yields to a level that the user has set. */
    public static void defaultTo(String level) {
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", level);
    }
}
