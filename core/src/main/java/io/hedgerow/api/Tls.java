package io.hedgerow.api;

import java.nio.file.Path;

/**
 * PEM files for mutual TLS. They are read again when they change, so certificates can be renewed while running.
 *
 * @param certificate this end's chain, which must name the host that others dial
 * @param privateKey its unencrypted key
 * @param trusted the authorities that may sign the other end's certificate
 */
public record Tls(Path certificate, Path privateKey, Path trusted) {}
