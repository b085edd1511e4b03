module asm "nop"
%hidden = type opaque
%packed = type <{ i8, i32 }>
$group = comdat any
@shared = linkonce_odr global i32 0, comdat($group)
@outside = external global %hidden
@other = weak alias i32, ptr @shared

define x86_regcallcc void @f(ptr %p, i1 %b, i128 range(i128 0, 100000000000000000000000) %w)
    vscale_range(1, 16) "frame-pointer"="non-leaf" "no-nans-fp-math"="true" uwtable(sync) {
  %a = alloca inalloca %packed
  call void @llvm.assume(i1 true) ["align"(ptr %p, i64 16), "nonnull"(ptr %p)]
  %x = load ptr, ptr %p, !dereferenceable !{i64 4}, !invariant.group !{}
  %y = load atomic i32, ptr %p syncscope("singlethread") acquire, align 4
  %z = atomicrmw and ptr %p, i32 1 monotonic
  %s = call i8 @llvm.scmp(i32 %y, i32 %z)
  call void @llvm.prefetch(ptr %p, i32 0, i32 3, i32 1)
  call void @llvm.memcpy.inline(ptr align 4 %p, ptr %x, i64 4, i1 false)
  %to = select i1 %b, ptr blockaddress(@f, %end), ptr %p
  indirectbr ptr %to, [label %end]
end:
  ret void
}
