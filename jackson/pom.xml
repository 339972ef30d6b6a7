<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.hedgerow</groupId>
    <artifactId>hedgerow-parent</artifactId>
    <version>2.0.0</version>
  </parent>
  <artifactId>hedgerow-jackson</artifactId>
  <description>Encodes a typed state machine's records as JSON.</description>

  <properties>
    <internal>false</internal>
    <!-- The one that Spring Boot 3.3.5 manages. -->
    <oldest.jackson>2.17.2</oldest.jackson>
  </properties>

  <dependencies>
    <dependency><groupId>io.hedgerow</groupId><artifactId>hedgerow-core</artifactId></dependency>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId></dependency>
    <dependency><groupId>com.fasterxml.jackson.datatype</groupId><artifactId>jackson-datatype-jdk8</artifactId></dependency>
    <dependency><groupId>com.fasterxml.jackson.datatype</groupId><artifactId>jackson-datatype-jsr310</artifactId></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive><manifestEntries><Automatic-Module-Name>io.hedgerow.jackson</Automatic-Module-Name></manifestEntries></archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>oldest-jackson</id>
            <goals><goal>test</goal></goals>
            <configuration>
              <reportNameSuffix>oldest-jackson</reportNameSuffix>
              <systemPropertyVariables><expectedJackson>${oldest.jackson}</expectedJackson></systemPropertyVariables>
              <classpathDependencyExcludes>
                <exclude>com.fasterxml.jackson.core:*</exclude>
                <exclude>com.fasterxml.jackson.datatype:*</exclude>
              </classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <dependency>
                  <groupId>com.fasterxml.jackson.datatype</groupId><artifactId>jackson-datatype-jdk8</artifactId><version>${oldest.jackson}</version>
                </dependency>
                <dependency>
                  <groupId>com.fasterxml.jackson.datatype</groupId><artifactId>jackson-datatype-jsr310</artifactId><version>${oldest.jackson}</version>
                </dependency>
              </additionalClasspathDependencies>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
