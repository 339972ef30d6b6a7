package io.hedgerow.internal.settings;

/** The rules for names and addresses. They end up in logs, metrics and terminals, so control characters are out. */
public final class Names {
    private static final int MAX_LENGTH = 255;

    private Names() {}

    public static String checkMember(String name) {
        return check("a member's name", name);
    }

    public static String checkGroup(String name) {
        return check("a group's name", name);
    }

    public static String checkMachine(String name) {
        return check("a state machine's name", name);
    }

    /** The form of an address is up to the transport. */
    public static String checkAddress(String address) {
        return check("an address", address);
    }

    private static String check(String what, String text) {
        boolean printable = text.codePoints()
                .noneMatch(point -> Character.isISOControl(point) || Character.getType(point) == Character.SURROGATE);
        if (text.isBlank() || text.length() > MAX_LENGTH || !printable) {
            throw new IllegalArgumentException(what + " must be 1 to " + MAX_LENGTH + " printable characters");
        }
        return text;
    }
}
