package io.hedgerow.cli.remote;

import io.hedgerow.server.client.Login;
import java.io.Console;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Who signs in to a server that has auth on, spelled as etcdctl spells it. */
final class UserOption {
    static final String LABEL = "NAME[:PASSWORD]";
    private static final String USER_VARIABLE = "ETCDCTL_USER";
    private static final String PASSWORD_VARIABLE = "ETCDCTL_PASSWORD";

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init")
    private CommandSpec spec;

    @Option(
            names = "--user",
            paramLabel = LABEL,
            description = "Who signs in at a client URL, if auth is on (default: " + USER_VARIABLE
                    + "). A password that is not given is taken from " + PASSWORD_VARIABLE + ", or asked for.")
    private @Nullable String user;

    @Option(names = "--password", paramLabel = "PASSWORD", description = "With this, all of --user is the name.")
    private @Nullable String password;

    private @Nullable Login known;

    /** Whether the command line itself names a user. */
    boolean isGiven() {
        return user != null || password != null;
    }

    /** Null if no user is given. It asks for a password at most once. */
    @Nullable
    Login login() {
        String name = user != null ? user : System.getenv(USER_VARIABLE);
        if (name == null || (user == null && name.isEmpty())) {
            if (password != null) throw new ParameterException(spec.commandLine(), "--password needs --user");
        } else if (known == null) {
            known = password == null ? complete(name) : new Login(name, password);
        }
        return known;
    }

    /** Finds the password of a {@link #LABEL}. */
    @SuppressWarnings("SystemConsoleNull") // Java 17 has no other test for a terminal
    Login complete(String given) {
        String[] parts = given.split(":", 2);
        if (parts[0].isEmpty()) throw new ParameterException(spec.commandLine(), "the user's name is empty");
        if (parts.length == 2) return new Login(parts[0], parts[1]);
        String inherited = System.getenv(PASSWORD_VARIABLE);
        if (inherited != null) return new Login(given, inherited);
        Console terminal = System.console();
        char[] typed = terminal == null ? null : terminal.readPassword("Password of %s: ", given);
        if (typed != null) return new Login(given, new String(typed));
        throw new ParameterException(
                spec.commandLine(),
                "there is no password for " + given + ": write " + given + ":PASSWORD, or set " + PASSWORD_VARIABLE);
    }
}
