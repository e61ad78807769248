<?xml version="1.0" encoding="UTF-8"?>
<!-- Traces are told by their first bytes, so that other .dat and .data files are left alone. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-trace-cmd-dat">
    <comment>Kernel trace</comment>
    <icon name="io.github.tracefin.tracefin"/>
    <magic priority="70">
      <match type="string" offset="0" value="\x17\x08\x44tracing"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-perf-data">
    <comment>perf recording</comment>
    <icon name="io.github.tracefin.tracefin"/>
    <magic priority="70">
      <match type="string" offset="0" value="PERFILE2"/>
      <match type="string" offset="0" value="2ELIFREP"/>
    </magic>
    <!-- perf's name for the recording before, which would pass for a backup file. -->
    <glob pattern="perf.data.old"/>
  </mime-type>
  <!-- Perfetto's format has no first bytes of its own. -->
  <mime-type type="application/x-perfetto-trace">
    <comment>Perfetto trace</comment>
    <icon name="io.github.tracefin.tracefin"/>
    <glob pattern="*.pftrace"/>
    <glob pattern="*.perfetto-trace"/>
    <glob pattern="*.perfetto"/>
  </mime-type>
  <!-- Other .json files are left alone. -->
  <mime-type type="application/x-trace-event+json">
    <comment>Trace Event JSON</comment>
    <icon name="io.github.tracefin.tracefin"/>
    <sub-class-of type="application/json"/>
    <magic priority="70">
      <match type="string" offset="0" value="{">
        <match type="string" offset="1:64" value="&quot;traceEvents&quot;"/>
      </match>
    </magic>
    <glob pattern="*.trace.json"/>
  </mime-type>
  <mime-type type="application/x-tracefin-capture">
    <comment>Unsaved kernel trace</comment>
    <icon name="io.github.tracefin.tracefin"/>
    <magic priority="70">
      <match type="string" offset="0" value="\x89tracefin capture\n"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-tracefin-session">
    <comment>tracefin session</comment>
    <icon name="io.github.tracefin.tracefin"/>
    <sub-class-of type="application/json"/>
    <glob pattern="*.tracefin.json"/>
  </mime-type>
</mime-info>
