package io.github.headgate.testing;

import java.nio.file.Path;
import java.util.List;

/** A real Express on a free port. Its packages are those that {@code npm ci} installs at the project's root. */
public record Express(Process process, String uri) implements AutoCloseable {

    /** The script sets up {@code app}, and may use {@code express} and {@code multer}. */
    public static Express start(String script) {
        String node = Programs.need("node").toString();
        if (!Programs.run(List.of(node, "-p", "require('express') && require('multer') && 'found'"))
                .equals("found")) {
            throw Programs.missing("Express (npm ci)");
        }
        int port = Ports.free();
        Path file = Programs.scratchFile("upstream.cjs", """
            const express = require("express");
            const multer = require("multer");
            const app = express();
            %s
            app.listen(%d, "127.0.0.1");
            """.formatted(script, port));
        Process process = Programs.start(List.of(node, file.toString()), file.resolveSibling("express.log"));
        Programs.until("Express listens", () -> Ports.isOpen(port));
        return new Express(process, "http://127.0.0.1:" + port);
    }

    @Override
    public void close() {
        process.destroy();
    }
}
