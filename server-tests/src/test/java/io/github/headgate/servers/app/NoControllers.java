package io.github.headgate.servers.app;

/** A gateway, which has only its routes. */
public class NoControllers {}
