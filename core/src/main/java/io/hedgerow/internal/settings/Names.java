package io.hedgerow.internal.settings;

import java.util.Collection;
import java.util.Map;

/** The rules for names and addresses. They end up in logs, metrics and terminals, so control characters are out. */
public final class Names {
    /** The most voters and learners, each of which holds every group that is not placed. */
    public static final int MAX_MEMBERS = 64;

    public static final int MAX_MEMBERS_WITH_HOSTS = 1000;

    private static final int MAX_LENGTH = 255;

    private Names() {}

    public static String checkMember(String name) {
        return check("a member's name", name);
    }

    /** Checks the members that a node is given to found a cluster with, or to join through. */
    public static void checkMembers(Collection<String> names) {
        Bounds.within("the number of members", names.size(), 1, MAX_MEMBERS);
        names.forEach(Names::checkMember);
    }

    /** Adds a state machine's factory under a name that is valid and not taken. */
    public static <F> void registerMachine(Map<String, F> factories, String name, F factory) {
        if (factories.putIfAbsent(checkMachine(name), factory) != null) {
            throw new IllegalArgumentException("a state machine is registered as '" + name + "' already");
        }
    }

    public static String checkZone(String zone) {
        return check("a zone", zone);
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
