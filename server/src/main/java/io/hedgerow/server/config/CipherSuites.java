package io.hedgerow.server.config;

import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;

/** Reads {@code --cipher-suites}, whose names are Go's. */
final class CipherSuites {
    /** What Go offers and a JDK may have disabled as weak. */
    private static final Pattern WEAK = Pattern.compile("TLS_(ECDHE_(RSA|ECDSA)|RSA)_WITH_"
            + "(RC4_128_SHA|3DES_EDE_CBC_SHA|AES_(128|256)_CBC_SHA(256)?|AES_128_GCM_SHA256|AES_256_GCM_SHA384)");

    private CipherSuites() {}

    /** Those that this JDK offers; empty only if none was asked for. */
    static List<String> read(Settings settings) {
        List<String> asked = settings.list(Flag.CIPHER_SUITES);
        if (asked.isEmpty()) return asked;
        List<String> supported = supported();
        List<String> offered = new ArrayList<>();
        for (String written : asked) {
            // Go also knows these by names without their hash.
            String name = written.endsWith("_POLY1305") ? written + "_SHA256" : written;
            if (supported.contains(name)) offered.add(name);
            else if (WEAK.matcher(name).matches())
                settings.notice("this JDK has disabled " + name + ", so it is left out");
            else throw settings.wrong(Flag.CIPHER_SUITES, "this JDK does not offer " + name);
        }
        if (offered.isEmpty()) throw settings.wrong(Flag.CIPHER_SUITES, "this JDK has disabled all of them");
        return List.copyOf(offered);
    }

    private static List<String> supported() {
        try {
            return List.of(SSLContext.getDefault().getSupportedSSLParameters().getCipherSuites());
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException("every JDK has TLS", impossible);
        }
    }
}
