// Builds the file of the library beside this one into Kernelpad. core/compile/nvcc/trace_record.h declares the names.
asm(R"(
    .pushsection .rodata
    .global kernelpadTracerImage, kernelpadTracerBytes
    .hidden kernelpadTracerImage, kernelpadTracerBytes
kernelpadTracerImage:
    .incbin ")" KERNELPAD_TRACER_FILE R"("
1:  .balign 4
kernelpadTracerBytes:
    .long 1b - kernelpadTracerImage
    .popsection
)");
