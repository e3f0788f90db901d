<configuration>
  <include resource="org/springframework/boot/logging/logback/defaults.xml"/>
  <include resource="org/springframework/boot/logging/logback/console-appender.xml"/>
  <logger name="reactor.netty.http.server.AccessLog" level="info"/>
  <root level="warn">
    <appender-ref ref="CONSOLE"/>
  </root>
</configuration>
