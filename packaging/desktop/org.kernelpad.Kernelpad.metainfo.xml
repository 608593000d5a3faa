<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.kernelpad.Kernelpad</id>
  <name>Kernelpad</name>
  <summary>Edit, run, time and check CUDA kernels</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <description>
    <p>
      Kernelpad opens a CUDA source file, compiles it, runs it on test buffers, and shows results and timings, with no
      host code and no build files. Without a GPU, a simulator runs the kernel and finds its races.
    </p>
    <ul>
      <li>A course from the first thread index to tensor cores, and marking for teachers</li>
      <li>Tuning, on this machine or on a remote GPU</li>
      <li>An inspector for the kernel caches of Triton, CuPy, the driver and others</li>
    </ul>
  </description>
  <launchable type="desktop-id">org.kernelpad.Kernelpad.desktop</launchable>
  <provides>
    <binary>kernelpad</binary>
    <binary>kpad</binary>
    <mediatype>application/x-kernelpad-project</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
