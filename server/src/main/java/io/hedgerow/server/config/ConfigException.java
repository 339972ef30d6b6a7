package io.hedgerow.server.config;

/** The configuration is wrong. The message names the setting and the cause. */
public final class ConfigException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    public ConfigException(String message) {
        super(message);
    }
}
