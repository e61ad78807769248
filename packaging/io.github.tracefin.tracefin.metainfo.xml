<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>io.github.tracefin.tracefin</id>
  <!-- The licence of this file alone. -->
  <metadata_license>CC0-1.0</metadata_license>
  <name>tracefin</name>
  <summary>Read Linux kernel traces on a timeline</summary>
  <description>
    <p>
      A viewer for Linux kernel traces. It opens trace-cmd's trace.dat, ftrace text, perf.data, CTF, Perfetto traces and
      Chrome's JSON, and merges them on one timeline. It says what went wrong and why, and shows the events that prove it.
    </p>
    <p>Its subcommands record, explain, query and export traces without a display.</p>
  </description>
  <launchable type="desktop-id">io.github.tracefin.tracefin.desktop</launchable>
  <url type="homepage">https://github.com/tracefin/tracefin</url>
  <provides>
    <binary>tracefin</binary>
    <mediatype>application/x-trace-cmd-dat</mediatype>
    <mediatype>application/x-perf-data</mediatype>
    <mediatype>application/x-tracefin-capture</mediatype>
    <mediatype>application/x-tracefin-session</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="@VERSION@" date="@DATE@"/>
  </releases>
</component>
