; The whole C library of an emulated kernel, and the loop that obeys the parent.
; A template: `word` is the integer as wide as a pointer.
;
; Standard input is a socket to the parent. Each message, either way, starts with three
; words: a kind and two operands. `guest.py` names the kinds.

declare void @"$entry"(ptr)

define void @odsgen.start() noreturn "stackrealign" alignstack(16) {
entry:
  %header = alloca [3 x $word]
  br label %next
next:
  call void @odsgen.move($word $read, $word 0, ptr %header, $word $header_size)
  %kind = load $word, ptr %header
  %first_at = getelementptr $word, ptr %header, i32 1
  %second_at = getelementptr $word, ptr %header, i32 2
  %first = load $word, ptr %first_at
  %size = load $word, ptr %second_at
  %address = inttoptr $word %first to ptr
  switch $word %kind, label %unknown [
    $word $ALLOCATE, label %allocate
    $word $WRITE, label %write
    $word $READ, label %read
    $word $CALL, label %call
  ]
allocate:
  %memory = call ptr @odsgen.allocate($word %first, $word %size)
  %allocated = ptrtoint ptr %memory to $word
  call void @odsgen.tell($word $DONE, $word %allocated)
  br label %next
write:
  call void @odsgen.move($word $read, $word 0, ptr %address, $word %size)
  br label %next
read:
  ; Touch the memory first, so that a bad address faults as it does on the host.
  call void @odsgen.touch(ptr %address, $word %size)
  call void @odsgen.move($word $write, $word 0, ptr %address, $word %size)
  br label %next
call:
  call void @"$entry"(ptr %address)
  call void @odsgen.tell($word $DONE, $word 0)
  br label %next
unknown:
  call void @odsgen.exit($word 1)
  unreachable
}

; ---- The system, and the parent

define internal $word @odsgen.system($word %n, $word %a, $word %b, $word %c, $word %d, $word %e) {
  %result = call $word asm sideeffect $system_call, $constraints
      ($word %n, $word %a, $word %b, $word %c, $word %d, $word %e)
  ret $word %result
}

define internal void @odsgen.exit($word %status) noreturn {
  call $word @odsgen.system($word $exit, $word %status, $word 0, $word 0, $word 0, $word 0)
  unreachable
}

; Reads or writes every byte. If that fails, the parent is gone.
define internal void @odsgen.move($word %call, $word %file, ptr %data, $word %size) {
entry:
  %start = ptrtoint ptr %data to $word
  br label %test
test:
  %moved = phi $word [0, %entry], [%total, %more]
  %left = sub $word %size, %moved
  %finished = icmp eq $word %left, 0
  br i1 %finished, label %done, label %more
more:
  %at = add $word %start, %moved
  %count = call $word @odsgen.system($word %call, $word %file, $word %at, $word %left, $word 0, $word 0)
  %total = add $word %moved, %count
  %progress = icmp sgt $word %count, 0
  br i1 %progress, label %test, label %failed
failed:
  call void @odsgen.exit($word 1)
  unreachable
done:
  ret void
}

define internal void @odsgen.touch(ptr %data, $word %size) {
entry:
  br label %test
test:
  %offset = phi $word [0, %entry], [%next, %page]
  %inside = icmp ult $word %offset, %size
  br i1 %inside, label %page, label %done
page:
  %at = getelementptr i8, ptr %data, $word %offset
  load volatile i8, ptr %at
  %next = add $word %offset, 4096
  br label %test
done:
  ret void
}

define internal void @odsgen.tell($word %kind, $word %operand) {
  %header = alloca [3 x $word]
  %with_kind = insertvalue [3 x $word] zeroinitializer, $word %kind, 0
  %words = insertvalue [3 x $word] %with_kind, $word %operand, 1
  store [3 x $word] %words, ptr %header
  call void @odsgen.move($word $write, $word 0, ptr %header, $word $header_size)
  ret void
}

define internal void @odsgen.forward($word %function, ptr %cells) {
  call void @odsgen.tell($word $FORWARD, $word %function)
  call void @odsgen.move($word $write, $word 0, ptr %cells, $word $cells_size)
  call void @odsgen.move($word $read, $word 0, ptr %cells, $word $cells_size)
  ret void
}

; ---- The heap: blocks of a power of two, with a list of the free ones of each size.
; The two words before an allocation are its block and the logarithm of that block's size.

@odsgen.free_blocks = internal global [$bits x ptr] zeroinitializer

define internal ptr @odsgen.allocate($word %alignment, $word %size) {
entry:
  %either = or $word %alignment, %size
  %high = lshr $word %either, $largest_logarithm
  %huge = icmp ne $word %high, 0
  br i1 %huge, label %refuse, label %measure
measure:
  %boundary = call $word @llvm.umax($word %alignment, $word 16)
  %padded = add $word %size, %boundary
  %needed = call $word @llvm.umax($word %padded, $word 4096)
  %last = sub $word %needed, 1
  %zeros = call $word @llvm.ctlz($word %last, i1 true)
  %logarithm = sub $word $bits, %zeros
  %list = getelementptr ptr, ptr @odsgen.free_blocks, $word %logarithm
  %free = load ptr, ptr %list
  %none = icmp eq ptr %free, null
  br i1 %none, label %map, label %reuse
reuse:
  %rest = load ptr, ptr %free
  store ptr %rest, ptr %list
  %reused = ptrtoint ptr %free to $word
  br label %place
map:
  ; Readable and writable; private and anonymous.
  %length = shl $word 1, %logarithm
  %mapped = call $word @odsgen.system($word $mmap, $word 0, $word %length, $word 3, $word 34, $word -1)
  %failed = icmp ugt $word %mapped, -4096
  br i1 %failed, label %refuse, label %place
place:
  %block = phi $word [%reused, %reuse], [%mapped, %map]
  %beyond = add $word %block, %boundary
  %mask = sub $word 0, %boundary
  %aligned = and $word %beyond, %mask
  %memory = inttoptr $word %aligned to ptr
  %block_at = getelementptr $word, ptr %memory, i32 -2
  %logarithm_at = getelementptr $word, ptr %memory, i32 -1
  store $word %block, ptr %block_at
  store $word %logarithm, ptr %logarithm_at
  ret ptr %memory
refuse:
  ret ptr null
}

; ---- The C library. It is weak, so that a kernel's own functions may have these names.

define weak ptr @malloc($word %size) {
  %memory = call ptr @odsgen.allocate($word 16, $word %size)
  ret ptr %memory
}

define weak ptr @aligned_alloc($word %alignment, $word %size) {
  %memory = call ptr @odsgen.allocate($word %alignment, $word %size)
  ret ptr %memory
}

define weak ptr @calloc($word %count, $word %each) {
entry:
  %product = call {$word, i1} @llvm.umul.with.overflow($word %count, $word %each)
  %wrapped = extractvalue {$word, i1} %product, 0
  %overflow = extractvalue {$word, i1} %product, 1
  %size = select i1 %overflow, $word -1, $word %wrapped
  %memory = call ptr @odsgen.allocate($word 16, $word %size)
  %refused = icmp eq ptr %memory, null
  br i1 %refused, label %done, label %clear
clear:
  call ptr @memset(ptr %memory, i32 0, $word %size)
  br label %done
done:
  ret ptr %memory
}

define weak void @free(ptr %memory) {
entry:
  %none = icmp eq ptr %memory, null
  br i1 %none, label %done, label %release
release:
  %block_at = getelementptr $word, ptr %memory, i32 -2
  %logarithm_at = getelementptr $word, ptr %memory, i32 -1
  %block = load ptr, ptr %block_at
  %logarithm = load $word, ptr %logarithm_at
  %list = getelementptr ptr, ptr @odsgen.free_blocks, $word %logarithm
  %rest = load ptr, ptr %list
  store ptr %rest, ptr %block
  store ptr %block, ptr %list
  br label %done
done:
  ret void
}

define weak ptr @memset(ptr %to, i32 %value, $word %size) {
entry:
  %byte = trunc i32 %value to i8
  br label %test
test:
  %index = phi $word [0, %entry], [%next, %fill]
  %more = icmp ult $word %index, %size
  br i1 %more, label %fill, label %done
fill:
  %at = getelementptr i8, ptr %to, $word %index
  store i8 %byte, ptr %at
  %next = add $word %index, 1
  br label %test
done:
  ret ptr %to
}

define weak ptr @memmove(ptr %to, ptr %from, $word %size) {
entry:
  %backward = icmp ugt ptr %to, %from
  br label %test
test:
  %copied = phi $word [0, %entry], [%next, %copy]
  %more = icmp ult $word %copied, %size
  br i1 %more, label %copy, label %done
copy:
  %next = add $word %copied, 1
  %from_end = sub $word %size, %next
  %index = select i1 %backward, $word %from_end, $word %copied
  %source = getelementptr i8, ptr %from, $word %index
  %target = getelementptr i8, ptr %to, $word %index
  %byte = load i8, ptr %source
  store i8 %byte, ptr %target
  br label %test
done:
  ret ptr %to
}

@memcpy = weak alias ptr (ptr, ptr, $word), ptr @memmove

define weak signext i32 @memcmp(ptr %a, ptr %b, $word %size) {
entry:
  br label %test
test:
  %index = phi $word [0, %entry], [%next, %compare]
  %more = icmp ult $word %index, %size
  br i1 %more, label %compare, label %equal
compare:
  %a_at = getelementptr i8, ptr %a, $word %index
  %b_at = getelementptr i8, ptr %b, $word %index
  %a_byte = load i8, ptr %a_at
  %b_byte = load i8, ptr %b_at
  %next = add $word %index, 1
  %same = icmp eq i8 %a_byte, %b_byte
  br i1 %same, label %test, label %different
different:
  %order = call i32 @llvm.ucmp(i8 %a_byte, i8 %b_byte)
  ret i32 %order
equal:
  ret i32 0
}

@bcmp = weak alias i32 (ptr, ptr, $word), ptr @memcmp

define weak $word @strlen(ptr %text) {
entry:
  br label %test
test:
  %length = phi $word [0, %entry], [%next, %test]
  %at = getelementptr i8, ptr %text, $word %length
  %byte = load i8, ptr %at
  %next = add $word %length, 1
  %end = icmp eq i8 %byte, 0
  br i1 %end, label %done, label %test
done:
  ret $word %length
}

define weak signext i32 @putchar(i32 %character) {
  %byte_at = alloca i32
  %byte = and i32 %character, 255
  store i32 %byte, ptr %byte_at
  call void @odsgen.move($word $write, $word 1, ptr %byte_at, $word 1)
  ret i32 %byte
}

define weak signext i32 @puts(ptr %text) {
  %length = call $word @strlen(ptr %text)
  call void @odsgen.move($word $write, $word 1, ptr %text, $word %length)
  %newline = call i32 @putchar(i32 10)
  ret i32 %newline
}

define weak signext i32 @fflush(ptr %stream) {
  ret i32 0
}

define weak void @abort() noreturn {
  call void @odsgen.tell($word $ABORT, $word 0)
  call void @odsgen.exit($word 1)
  unreachable
}

define weak signext i32 @abs(i32 %x) {
  %magnitude = call i32 @llvm.abs(i32 %x, i1 false)
  ret i32 %magnitude
}

define weak $word @labs($word %x) {
  %magnitude = call $word @llvm.abs($word %x, i1 false)
  ret $word %magnitude
}

define weak i64 @llabs(i64 %x) {
  %magnitude = call i64 @llvm.abs(i64 %x, i1 false)
  ret i64 %magnitude
}
