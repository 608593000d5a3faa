# Run as a script. Writes OUTPUT, which defines embeddedFiles() for FILES, a list of paths from ROOT.
set(entries "")
foreach(file IN LISTS FILES)
    file(READ ${ROOT}/${file} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND entries "        {\"${file}\", \"${bytes}\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"core/base/embedded.h\"

std::span<const kp::EmbeddedFile> kp::embeddedFiles() {
    static constexpr EmbeddedFile files[]{
${entries}    };
    return files;
}
")
