"""LLVM's intrinsics as `.ods`: from its own records, clang's tables and the back end."""
