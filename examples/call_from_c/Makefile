CFLAGS = -Wall -Werror

main: main.o kernels.o
main.o: kernels.h

kernels.h: kernels.mlir
	odsgen compile $< --emit header -o $@

kernels.o: kernels.mlir
	odsgen compile $< --emit obj -o $@
