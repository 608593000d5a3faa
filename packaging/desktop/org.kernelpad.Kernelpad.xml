<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-kernelpad-project">
    <comment>Kernelpad project</comment>
    <sub-class-of type="text/plain"/>
    <icon name="org.kernelpad.Kernelpad"/>
    <glob pattern="*.kpad"/>
  </mime-type>
  <mime-type type="text/x-cuda">
    <comment>CUDA source code</comment>
    <sub-class-of type="text/x-c++src"/>
    <glob pattern="*.cu"/>
  </mime-type>
</mime-info>
