// Each kernel twice: as scalar loops, which LLVM has to vectorise, and written with vectors.
// The vector forms need sizes that are multiples of 32.

func.func @dot(%x: memref<?xf32>, %y: memref<?xf32>, %out: memref<f32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %x, %c0 : memref<?xf32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> (f32) {
    %a = memref.load %x[%i] : memref<?xf32>
    %b = memref.load %y[%i] : memref<?xf32>
    %product = arith.mulf %a, %b fastmath<reassoc,contract> : f32
    %next = arith.addf %acc, %product fastmath<reassoc,contract> : f32
    scf.yield %next : f32
  }
  memref.store %sum, %out[] : memref<f32>
  return
}

func.func @dot_vector(%x: memref<?xf32>, %y: memref<?xf32>, %out: memref<f32>) {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %zeros = arith.constant dense<0.0> : vector<32xf32>
  %n = memref.dim %x, %c0 : memref<?xf32>
  %sums = scf.for %i = %c0 to %n step %c32 iter_args(%acc = %zeros) -> (vector<32xf32>) {
    %a = vector.load %x[%i] : memref<?xf32>, vector<32xf32>
    %b = vector.load %y[%i] : memref<?xf32>, vector<32xf32>
    %next = vector.fma %a, %b, %acc : vector<32xf32>
    scf.yield %next : vector<32xf32>
  }
  %sum = vector.reduction <add>, %sums fastmath<reassoc> : vector<32xf32> into f32
  memref.store %sum, %out[] : memref<f32>
  return
}

func.func @axpy(%factor: memref<f32>, %x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.load %factor[] : memref<f32>
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %vx = memref.load %x[%i] : memref<?xf32>
    %vy = memref.load %y[%i] : memref<?xf32>
    %product = arith.mulf %a, %vx : f32
    %sum = arith.addf %product, %vy : f32
    memref.store %sum, %y[%i] : memref<?xf32>
  }
  return
}

func.func @axpy_vector(%factor: memref<f32>, %x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %zeros = arith.constant dense<0.0> : vector<8xf32>
  %a = memref.load %factor[] : memref<f32>
  %va = vector.broadcast %a : f32 to vector<8xf32>
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c8 {
    %left = arith.subi %n, %i : index
    %mask = vector.create_mask %left : vector<8xi1>
    %vx = vector.maskedload %x[%i], %mask, %zeros
      : memref<?xf32>, vector<8xi1>, vector<8xf32> into vector<8xf32>
    %vy = vector.maskedload %y[%i], %mask, %zeros
      : memref<?xf32>, vector<8xi1>, vector<8xf32> into vector<8xf32>
    %sum = vector.fma %va, %vx, %vy : vector<8xf32>
    vector.maskedstore %y[%i], %mask, %sum : memref<?xf32>, vector<8xi1>, vector<8xf32>
  }
  return
}

func.func @matmul(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %a, %c0 : memref<?x?xf32>
  %depth = memref.dim %a, %c1 : memref<?x?xf32>
  %columns = memref.dim %b, %c1 : memref<?x?xf32>
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %k = %c0 to %depth step %c1 {
      %x = memref.load %a[%i, %k] : memref<?x?xf32>
      scf.for %j = %c0 to %columns step %c1 {
        %y = memref.load %b[%k, %j] : memref<?x?xf32>
        %old = memref.load %c[%i, %j] : memref<?x?xf32>
        %product = arith.mulf %x, %y : f32
        %new = arith.addf %old, %product : f32
        memref.store %new, %c[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}

func.func @matmul_vector(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  %rows = memref.dim %a, %c0 : memref<?x?xf32>
  %depth = memref.dim %a, %c1 : memref<?x?xf32>
  %columns = memref.dim %b, %c1 : memref<?x?xf32>
  scf.for %i = %c0 to %rows step %c2 {
    %below = arith.addi %i, %c1 : index
    scf.for %j = %c0 to %columns step %c32 {
      %upper = vector.load %c[%i, %j] : memref<?x?xf32>, vector<32xf32>
      %lower = vector.load %c[%below, %j] : memref<?x?xf32>, vector<32xf32>
      %twice = vector.broadcast %upper : vector<32xf32> to vector<2x32xf32>
      %old = vector.insert %lower, %twice[1] : vector<32xf32> into vector<2x32xf32>
      %tile = scf.for %k = %c0 to %depth step %c1 iter_args(%acc = %old) -> (vector<2x32xf32>) {
        %x0 = memref.load %a[%i, %k] : memref<?x?xf32>
        %x1 = memref.load %a[%below, %k] : memref<?x?xf32>
        %column = vector.from_elements %x0, %x1 : vector<2x1xf32>
        %xs = vector.broadcast %column : vector<2x1xf32> to vector<2x32xf32>
        %row = vector.load %b[%k, %j] : memref<?x?xf32>, vector<32xf32>
        %ys = vector.broadcast %row : vector<32xf32> to vector<2x32xf32>
        %next = vector.fma %xs, %ys, %acc : vector<2x32xf32>
        scf.yield %next : vector<2x32xf32>
      }
      %new_upper = vector.extract %tile[0] : vector<32xf32> from vector<2x32xf32>
      %new_lower = vector.extract %tile[1] : vector<32xf32> from vector<2x32xf32>
      vector.store %new_upper, %c[%i, %j] : memref<?x?xf32>, vector<32xf32>
      vector.store %new_lower, %c[%below, %j] : memref<?x?xf32>, vector<32xf32>
    }
  }
  return
}
